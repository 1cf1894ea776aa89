//! The lines of a template between `//@ if a b` and `//@ end` stay if `a` or `b` is wanted.

pub fn select(template: &str, parts: &[&str]) -> String {
    let mut text = String::new();
    let mut is_wanted = true;
    for line in template.lines() {
        match line.trim_start().strip_prefix("//@ ") {
            Some("end") => is_wanted = true,
            Some(condition) => is_wanted = condition.split(' ').skip(1).any(|part| parts.contains(&part)),
            None if is_wanted => text.extend([line, "\n"]),
            None => {}
        }
    }
    text
}
