//! Replaces the "initialize" handshake and the Mcp-Session-Id header of 2025-11-25.
const REVISION: &str = "2026-07-28";

pub fn result_for(method: &str) -> Option<String> {
    match method {
        "server/discover" => Some(format!(
            r#"{{"resultType":"complete","supportedVersions":["{REVISION}"],"capabilities":{{"tools":{{}}}},"ttlMs":0,"cacheScope":"public"}}"#
        )),
        "tools/list" => Some(
            concat!(
                r#"{"resultType":"complete","tools":[],"#,
                r#""ttlMs":0,"cacheScope":"public"}"#
            )
            .to_owned(),
        ),
        other => {
            eprintln!("{other}: initialize and Mcp-Session-Id are gone since 2026-07-28");
            None
        }
    }
}
