//! Writing aid: a prompt that asks the user, a resource that asks for roots, a tool that asks the model.
#![allow(deprecated)]

use std::time::Duration;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{
    prompt, prompt_handler, prompt_router, tool, tool_handler, tool_router, RoleServer,
    ServerHandler, ServiceExt,
};

type Outcome<T> = Result<T, ErrorData>;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Tone {
    tone: String,
}

rmcp::elicit_safe!(Tone);

fn failed(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

#[derive(Clone)]
struct Writer;

#[prompt_router]
impl Writer {
    #[prompt(description = "Draft a letter")]
    async fn letter(&self, context: RequestContext<RoleServer>) -> Outcome<Vec<PromptMessage>> {
        let asked = tokio::time::timeout(
            Duration::from_secs(60),
            context.peer.elicit::<Tone>("Which tone?"),
        )
        .await;
        let tone = asked
            .map_err(failed)?
            .map_err(failed)?
            .map_or("plain".into(), |it| it.tone);
        Ok(vec![PromptMessage::new_text(
            Role::User,
            format!("Write a {tone} letter."),
        )])
    }
}

#[tool_router]
impl Writer {
    #[tool(description = "Have the model name the workspace, in the user's tone")]
    async fn title(&self, context: RequestContext<RoleServer>) -> Outcome<String> {
        let peer = context.peer.clone();
        let (roots, tone) = tokio::join!(peer.list_roots(), peer.elicit::<Tone>("Which tone?"));
        let tone = tone.map_err(failed)?.map_or("plain".into(), |it| it.tone);
        let task = format!(
            "A {tone} title for {} folders",
            roots.map_err(failed)?.roots.len()
        );
        let request = CreateMessageRequestParams::new(vec![SamplingMessage::user_text(task)], 20);
        let reply = peer.create_message(request).await.map_err(failed)?;
        let text = reply.message.content.first().and_then(|it| it.as_text());
        Ok(text.map(|it| it.text.clone()).unwrap_or_default())
    }
}

#[tool_handler]
#[prompt_handler]
impl ServerHandler for Writer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_prompts()
                .enable_resources()
                .build(),
        )
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParams { uri, .. }: ReadResourceRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Outcome<ReadResourceResponse> {
        // The line break is part of the text.
        let mut text = "Folders:
"
        .to_owned();
        for root in ctx.peer.list_roots().await.map_err(failed)?.roots {
            text.push_str(&root.uri);
        }
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri)]).into())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Writer
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}
