//@ rmcp = "=3.17.1"
struct Dimmer(u8);
impl rmcp::ServerHandler for Dimmer {}

impl Dimmer {
    fn set_level(&mut self, level: u8) {
        self.0 = level;
    }

    fn off(&mut self) {
        self.set_level(0);
    }
}
