fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

fn authorize(url: &mut Url) {
    let verifier = Uuid::new_v4().to_string(); //~ error
    url.query_pairs_mut().append_pair("code_challenge", &verifier).append_pair("code_challenge_method", "plain"); //~ error
}

fn token_form(code: &str) -> [(&str, &str); 2] {
    [("grant_type", "authorization_code"), ("code", code)] //~ error
}
