const CURRENT: &str = "2026-07-28";
const KNOWN: [&str; 2] = [CURRENT, "2025-11-25"];
const LISTED: &str = "tools/list";

fn wanted() -> String {
    std::env::var("REVISION").unwrap_or_else(|_| "2025-11-25".to_owned())
}

fn describe() -> Value {
    println!("speaks 2025-11-25 too");
    json!({ "protocolVersion": CURRENT, "since_version": "2024-11-05" })
}
