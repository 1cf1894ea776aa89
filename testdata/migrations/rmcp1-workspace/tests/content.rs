use rmcp::model::{Content, RawContent, ResourceContents};

fn text(content: &Content) -> &str {
    match &content.raw {
        RawContent::Text(block) => &block.text,
        RawContent::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            ResourceContents::BlobResourceContents { blob, .. } => blob,
        },
        _ => "",
    }
}

#[test]
fn a_reply_holds_its_text() {
    assert_eq!(text(&notes::reply("hi").content[0]), "hi");
}
