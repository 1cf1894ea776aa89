use hmac::{Hmac, Mac};

fn tag(key: &[u8], body: &str) -> Hmac<sha2::Sha256> {
    Hmac::<sha2::Sha256>::new_from_slice(key)
        .unwrap()
        .chain_update(body)
}

pub fn issue(key: &[u8], job: &serde_json::Value) -> String {
    let body = job.to_string();
    format!(
        "{}.{body}",
        hex::encode(tag(key, &body).finalize().into_bytes())
    )
}

pub fn read(key: &[u8], ticket: &str) -> Option<serde_json::Value> {
    let (given, body) = ticket.split_once('.')?;
    tag(key, body)
        .verify_slice(&hex::decode(given).ok()?)
        .ok()?;
    serde_json::from_str(body).ok()
}
