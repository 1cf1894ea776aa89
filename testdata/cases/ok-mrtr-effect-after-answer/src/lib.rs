use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Notes;

impl ServerHandler for Notes {
    fn supported_protocol_versions(&self) -> std::borrow::Cow<'static, [ProtocolVersion]> {
        vec![ProtocolVersion::V_2026_07_28].into()
    }

    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let old = std::fs::read_to_string("notes.md").unwrap_or_default();
        if let Some(answers) = &req.input_responses {
            if accepted(answers) {
                std::fs::write("notes.md", "")
                    .map_err(|e| ErrorData::internal_error(e.to_string(), None))?;
            }
            return Ok(text("done"));
        }
        let mut prompt = String::from("Erase ");
        prompt.push_str(&format!("{} bytes?", old.len()));
        Ok(InputRequiredResult::from_input_requests(question(&prompt)).into())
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

fn accepted(answers: &InputResponses) -> bool {
    answers
        .get("confirm")
        .is_some_and(|a| a["action"] == "accept")
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
