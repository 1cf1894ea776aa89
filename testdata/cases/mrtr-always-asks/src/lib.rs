use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Release;

impl ServerHandler for Release {
    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match &req.input_responses {
            Some(answers) if accepted(answers) => Ok(text("released")),
            Some(_) => Ok(text("held")),
            None => Ok(InputRequiredResult::from_input_requests(question("Release now?")).into()),
        }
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
