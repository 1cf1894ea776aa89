//@ rmcp = "=3.17.1"
use rmcp::model::ElicitRequestParams;

fn question(url: String) -> ElicitRequestParams {
    ElicitRequestParams::UrlElicitationParams { meta: None, message: "Sign in".into(), url, elicitation_id: "1".into() }
}
