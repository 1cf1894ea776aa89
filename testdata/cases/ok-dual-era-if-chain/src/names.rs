pub const INITIALIZE: &str = "initialize";

pub const PING: &str = "ping";

pub const DISCOVER: &str = concat!("server", "/", "discover");

pub const LIST: &str = "tools/list";
