use rmcp::transport::auth::{AuthError, AuthorizationManager};

pub struct Callback {
    pub code: String,
    pub state: String,
    pub iss: Option<String>,
}

pub async fn redeem(manager: &AuthorizationManager, cb: Callback) -> Result<(), AuthError> {
    manager
        .exchange_code_for_token(&cb.code, &cb.state)
        .await
        .map(drop)
}
