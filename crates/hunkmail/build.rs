//! Gives the main thread the 8 MiB of stack on Windows that it has on Linux and macOS, in place of 1.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return;
    }
    let option = match env::var("CARGO_CFG_TARGET_ENV").as_deref() {
        Ok("msvc") => "/STACK:",
        _ => "-Wl,--stack,",
    };
    println!("cargo::rustc-link-arg-bins={option}{}", 8 << 20);
}
