use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Checkout {
    keys: RequestStateCodec,
}

impl ServerHandler for Checkout {
    fn supported_protocol_versions(&self) -> std::borrow::Cow<'static, [ProtocolVersion]> {
        vec![ProtocolVersion::V_2026_07_28].into()
    }

    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(token) = req.request_state.as_deref() else {
            return Ok(InputRequiredResult::new(
                Some(question("Pay?")),
                Some(self.keys.seal(b"1200")),
            )
            .into());
        };
        let bytes = self
            .keys
            .open(token)
            .map_err(|_| ErrorData::invalid_params("bad state", None))?;
        let cents: u64 = serde_json::from_slice(&bytes).unwrap_or(0);
        Ok(text(format!("{cents} due")))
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
