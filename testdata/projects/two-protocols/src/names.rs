pub mod tools {
    pub const OPEN: &str = "initialize";
    pub const LIST: &str = "tools/list";
}

pub mod editor {
    pub const OPEN: &str = "initialize";
    pub const HOVER: &str = "textDocument/hover";
}
