//! A notebook on rmcp 1.2.

use rmcp::{
    handler::server::{router::tool::ToolRouter, wrapper::Parameters},
    model::{
        AnnotateAble, CallToolResult, Content, CreateElicitationRequestParams, ElicitationAction,
        ElicitationSchema, GetPromptRequestParam, GetPromptResult, Implementation,
        ListResourcesResult, Meta, PaginatedRequestParams, ProgressNotificationParam,
        PromptMessage, PromptMessageContent, PromptMessageRole, ProtocolVersion, RawResource,
        ReadResourceRequestParams, ReadResourceResult, ResourceContents, ServerCapabilities,
        ServerInfo, ToolsCapability,
    },
    service::RequestContext,
    tool, tool_handler, tool_router, ErrorData as McpError, Peer, RoleServer, ServerHandler,
};

/// Shares its name with a type of rmcp 3.
#[derive(Clone, Default)]
pub struct ServerConfig {
    pub title: String,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Note {
    name: String,
}

#[derive(Clone)]
pub struct Notes {
    config: ServerConfig,
    tool_router: ToolRouter<Self>,
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            config: ServerConfig::default(),
            tool_router: Self::tool_router(),
        }
    }
}

macro_rules! text {
    ($text:expr) => {
        Content::text($text)
    };
}

pub fn reply(text: &str) -> CallToolResult {
    CallToolResult::success(vec![text!(text)])
}

fn read(uri: &str) -> Result<ReadResourceResult, McpError> {
    Ok(ReadResourceResult::new(vec![ResourceContents::text(
        "empty", uri,
    )]))
}

#[tool_router]
impl Notes {
    #[tool(description = "Discard a note")]
    async fn discard(
        &self,
        Parameters(note): Parameters<Note>,
        meta: Meta,
        peer: Peer<RoleServer>,
    ) -> Result<CallToolResult, McpError> {
        if let Some(progress_token) = meta.get_progress_token() {
            let _ = peer
                .notify_progress(ProgressNotificationParam {
                    progress_token,
                    // Nothing is done yet.
                    progress: 0.0,
                    total: None,
                    message: Some("asking".into()),
                })
                .await;
        }
        let schema = ElicitationSchema::builder()
            .required_string_with("why", |field| field.title("Reason"))
            .build();
        let question = CreateElicitationRequestParams::FormElicitationParams {
            meta: None,
            message: format!("Discard {}?", note.name),
            requested_schema: schema.map_err(|error| McpError::internal_error(error, None))?,
        };
        let answer = peer
            .create_elicitation(question)
            .await
            .map_err(|error| McpError::internal_error(error.to_string(), None))?;
        Ok(reply(match answer.action {
            ElicitationAction::Accept => "discarded",
            ElicitationAction::Decline => "kept",
            ElicitationAction::Cancel => "undecided",
        }))
    }
}

#[tool_handler]
impl ServerHandler for Notes {
    fn get_info(&self) -> ServerInfo {
        let mut capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_prompts()
            .build();
        capabilities.tools = Some(ToolsCapability {
            list_changed: Some(false),
        });
        ServerInfo::new(capabilities)
            .with_server_info(Implementation::new("notes", "1"))
            .with_protocol_version(ProtocolVersion::V_2025_03_26)
            .with_instructions(&self.config.title)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, McpError> {
        let index = RawResource {
            uri: "notes://index".into(),
            name: "index".to_string(),
            title: None,
            description: Some("Every note".into()),
            mime_type: None,
            size: Some(5),
            icons: None,
            meta: None,
        };
        Ok(ListResourcesResult {
            resources: vec![
                index.no_annotation(),
                RawResource::new("notes://bin", "bin").no_annotation(),
            ],
            next_cursor: None,
            meta: None, // The list is short.
        })
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResult, McpError> {
        if request.uri.ends_with("bin") {
            return Ok(ReadResourceResult::new(Vec::new()));
        }
        match request.uri.as_str() {
            "notes://index" => read(&request.uri),
            _ => Err(McpError::resource_not_found("no such note", None)),
        }
    }

    fn get_prompt(
        &self,
        request: GetPromptRequestParam,
        _: RequestContext<RoleServer>,
    ) -> impl std::future::Future<Output = Result<GetPromptResult, McpError>> + Send + '_ {
        let message = PromptMessage::new(
            PromptMessageRole::User,
            PromptMessageContent::Text { text: request.name },
        );
        std::future::ready(Ok(GetPromptResult::new(vec![message])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_text() {
        assert_eq!(reply("hi").content, [Content::text("hi")]);
    }
}
