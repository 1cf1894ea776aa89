//@ rmcp = "=3.17.1"
use rmcp::transport::auth::{AuthorizationRequest, OAuthState};

async fn sign_in(state: &mut OAuthState, document: &str) {
    state.start_authorization(AuthorizationRequest::new(CALLBACK).with_client_metadata_url(document)).await;
}
