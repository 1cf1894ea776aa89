mod login;

use crate::names::tools::*;

pub fn start(link: &Link) { //~ error missing-request-meta
    link.request(OPEN, json!({})); //~ error initialize-handshake
    link.request(LIST, json!({}));
}
