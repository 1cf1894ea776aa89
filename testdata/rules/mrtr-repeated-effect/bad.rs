//@ rmcp = "=3.17.1"
use rmcp::model::InputRequiredResult;

impl rmcp::ServerHandler for Till {
    async fn call_tool(&self, call: Call, _: Context) -> Reply {
        reserve(&call.name)?; //~ warning
        let Some(answers) = call.input_responses else {
            return Ok(InputRequiredResult::new(Some(questions()), None).into());
        };
        finish(answers)
    }
}

fn reserve(seat: &str) -> std::io::Result<()> {
    std::fs::write("reservations", seat)
}
