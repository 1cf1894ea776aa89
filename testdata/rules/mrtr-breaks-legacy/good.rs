//@ rmcp = "=3.17.1"
use rmcp::model::{InputRequiredResult, ProtocolVersion};

impl rmcp::ServerHandler for Till {
    async fn call_tool(&self, _: Call, context: Context) -> Reply {
        if context.protocol_version() < Some(ProtocolVersion::V_2026_07_28) {
            return self.with_defaults();
        }
        Ok(InputRequiredResult::new(Some(questions()), None).into())
    }
}
