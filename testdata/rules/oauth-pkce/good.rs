fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

fn new_verifier() -> String {
    let mut bytes = [0; 32];
    fill(&mut bytes);
    URL_SAFE_NO_PAD.encode(bytes)
}

fn authorize(url: &mut Url, challenge: &str) {
    url.query_pairs_mut().append_pair("code_challenge", challenge).append_pair("code_challenge_method", "S256");
}
