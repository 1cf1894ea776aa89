fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

fn finish(login: &Login, returned: Callback) -> Result<Token, Error> {
    validate_callback_issuer(&login.issuer, returned.issuer())?;
    redeem(&returned.code, &login.verifier)
}

fn redeem(code: &str, verifier: &str) -> Result<Token, Error> {
    post(&[("grant_type", "authorization_code"), ("code", code), ("code_verifier", verifier)])
}
