//@ rmcp = "=3.17.1"
use rmcp::model::InputRequiredResult;

impl rmcp::ServerHandler for Till {
    async fn call_tool(&self, _: Call, _: Context) -> Reply {
        Ok(InputRequiredResult::new(Some(questions()), None).into()) //~ error
    }
}
