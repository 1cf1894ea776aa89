fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

fn token_form(query: &Query, issuer: &str, verifier: &str) -> Option<[(&str, &str); 3]> {
    let code = query.get("code").filter(|_| query.get("iss") == Some(issuer))?;
    Some([("grant_type", "authorization_code"), ("code", code), ("code_verifier", verifier)])
}
