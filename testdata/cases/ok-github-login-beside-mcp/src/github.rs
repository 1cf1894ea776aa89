pub fn login_url(app: &str, state: &str) -> String {
    format!("https://github.com/login/oauth/authorize?response_type=code&client_id={app}&state={state}&scope=repo")
}

pub async fn redeem(
    client: &reqwest::Client,
    app: &str,
    secret: &str,
    code: &str,
) -> reqwest::Result<String> {
    client
        .post("https://github.com/login/oauth/access_token")
        .form(&[
            ("grant_type", "authorization_code"),
            ("client_id", app),
            ("client_secret", secret),
            ("code", code),
        ])
        .send()
        .await?
        .text()
        .await
}
