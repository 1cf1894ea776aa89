fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

fn token_form(code: &str, verifier: &str) -> [(&str, &str); 3] {
    [("grant_type", "authorization_code"), ("code", code), ("code_verifier", verifier)] //~ error
}
