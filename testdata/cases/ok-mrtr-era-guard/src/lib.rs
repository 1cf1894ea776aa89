use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Release;

fn is_modern(ctx: &RequestContext<RoleServer>) -> bool {
    ctx.protocol_version()
        .is_some_and(|v| v >= ProtocolVersion::V_2026_07_28)
}

impl ServerHandler for Release {
    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let go = if is_modern(&ctx) {
            match &req.input_responses {
                Some(answers) => accepted(answers),
                None => {
                    return Ok(
                        InputRequiredResult::from_input_requests(question("Release?")).into(),
                    )
                }
            }
        } else {
            ctx.peer
                .create_elicitation(form("Release?"))
                .await
                .is_ok_and(|r| r.action == ElicitationAction::Accept)
        };
        Ok(text(if go { "released" } else { "held" }))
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
