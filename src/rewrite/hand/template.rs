//! The lines of a template between `//@ if a` and `//@ end` stay if `a` is wanted.

pub fn render(template: &str, parts: &[&str]) -> String {
    let mut keeps = true;
    let mut text = String::new();
    for line in template.lines() {
        match line.trim().strip_prefix("//@ ") {
            Some(marker) => keeps = marker.strip_prefix("if ").is_none_or(|part| parts.contains(&part)),
            None if keeps => text.extend([line, "\n"]),
            None => {}
        }
    }
    text
}
