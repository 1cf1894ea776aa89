use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Janitor;

impl ServerHandler for Janitor {
    fn supported_protocol_versions(&self) -> std::borrow::Cow<'static, [ProtocolVersion]> {
        vec![ProtocolVersion::V_2026_07_28].into()
    }

    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(state) = &req.request_state {
            let path: String = serde_json::from_str(state)
                .map_err(|e| ErrorData::invalid_params(e.to_string(), None))?;
            return Ok(text(format!("{:?}", std::fs::remove_file(path))));
        }
        Ok(InputRequiredResult::new(
            Some(question("Delete the draft?")),
            Some(serde_json::json!("draft.txt").to_string()),
        )
        .into())
    }
}

fn form(message: &str) -> ElicitRequestParams {
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: message.to_owned(),
        requested_schema: ElicitationSchema::new(Default::default()),
    }
}

fn question(message: &str) -> InputRequests {
    InputRequests::from([(
        "confirm".to_owned(),
        InputRequest::Elicitation(ElicitRequest::new(form(message))),
    )])
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
