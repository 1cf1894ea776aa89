use rmcp::transport::auth::{AuthError, AuthorizationRequest, OAuthState};

pub struct Login {
    flow: OAuthState,
}

impl Login {
    pub async fn begin(&mut self, redirect: &str) -> Result<(), AuthError> {
        self.flow
            .start_authorization(
                AuthorizationRequest::new(redirect)
                    .with_client_metadata_url("https://desk.example/client.json"),
            )
            .await
    }

    pub async fn handle_callback(&mut self, url: &str) -> Result<(), AuthError> {
        self.flow.handle_callback_url(url).await
    }
}

pub async fn on_redirect(login: &mut Login, url: &str) -> bool {
    login.handle_callback(url).await.is_ok()
}
