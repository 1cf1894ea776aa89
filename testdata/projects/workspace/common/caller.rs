use wire::*;

#[cfg(unix)]
pub fn caller(headers: &Headers) -> Option<&str> {
    headers.get(WHO) //~ error session-id
}

#[cfg(not(unix))]
pub fn caller(headers: &Headers) -> Option<&str> {
    headers.get(headers::CALLER) //~ error session-id
}
