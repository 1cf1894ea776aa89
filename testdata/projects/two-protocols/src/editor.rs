use crate::names::editor::*;

pub fn start(link: &Link) {
    link.request(OPEN, json!({}));
    link.request(HOVER, json!({}));
}
