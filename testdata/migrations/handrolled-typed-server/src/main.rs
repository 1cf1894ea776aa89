//! Converts units. Typed messages, several modules, and a gate before the handshake.

mod protocol;
mod server;
mod transport;

fn main() -> std::io::Result<()> {
    let mut server = server::Server::new();
    let mut transport = transport::Transport::new(std::io::stdin().lock(), std::io::stdout());
    while let Some(request) = transport.receive()? {
        if let Some(response) = server.handle(request) {
            transport.send(&response)?;
        }
    }
    Ok(())
}
