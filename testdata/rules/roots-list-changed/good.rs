const GONE: [&str; 2] = ["notifications/roots/list_changed", "logging/setLevel"];

fn report() {
    eprintln!("notifications/roots/list_changed");
}
