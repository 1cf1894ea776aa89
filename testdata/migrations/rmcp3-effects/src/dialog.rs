use rmcp::service::ElicitationMode;
use rmcp::{ErrorData, Peer, RoleServer};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Consent {
    yes: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Text {
    pub text: String,
}

rmcp::elicit_safe!(Consent, Text);

pub fn failed(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

pub fn has_forms(peer: &Peer<RoleServer>) -> bool {
    peer.supported_elicitation_modes()
        .contains(&ElicitationMode::Form)
}

/// Anything but a yes is a no.
pub async fn confirm(peer: &Peer<RoleServer>, question: &str) -> Result<bool, ErrorData> {
    let answer = peer.elicit::<Consent>(question).await.map_err(failed)?;
    Ok(answer.is_some_and(|consent| consent.yes))
}
