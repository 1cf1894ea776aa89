pub fn stamp(headers: &mut Headers) {
    headers.insert(wire::WHO, "1");
}
