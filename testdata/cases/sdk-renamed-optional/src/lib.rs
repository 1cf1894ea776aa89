#[cfg(feature = "agent")]
pub mod agent {
    pub struct Service;
    impl proto::ServerHandler for Service {}
}
