//! A host that opens a plug-in while it runs. In this directory: `cargo run`.

use std::env::{self, consts};
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use game::{Item, Player};
use objc_core::Bundle;
use objc_core::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let player = Player::new();
    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));

    let path = plugin("healing")?;
    // SAFETY: the file was built from this workspace, together with this program.
    let bundle = unsafe { Bundle::open(path) }?;
    println!("{} brings {:?}", bundle.name(), bundle.classes());

    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));

    let potion = Class::named("Potion")?.instantiate()?;
    potion.downcast_ref::<Item>().ok_or("a potion is an item")?.apply(&player);
    println!("after a potion: {}", player.health());
    Ok(())
}

/// The file of a plug-in, which lies beside this program.
fn plugin(name: &str) -> Result<PathBuf, Box<dyn Error>> {
    // `cargo run` builds only the program, so ask the same Cargo for the rest of the workspace.
    if let Some(cargo) = env::var_os("CARGO") {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let mut build = Command::new(cargo);
        build.args(["build", "--quiet", "--workspace", "--lib", "--profile", profile]);
        if !build.current_dir(env!("CARGO_MANIFEST_DIR")).status()?.success() {
            return Err("the plug-ins could not be built".into());
        }
    }
    let file = format!("{}{name}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    Ok(env::current_exe()?.with_file_name(file))
}

fn spring_trap(player: &Player) {
    player.damage(30);
    println!("after a trap: {}", player.health());
}
