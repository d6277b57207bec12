//! A host that opens, reloads and removes a plug-in while it runs. In this directory: `cargo run`.

use std::env::{self, consts};
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use game::{Item, Player};
use objc_core::Bundle;
use objc_core::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let player = Player::new();
    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));

    let (leather, steel) = (build_plugin("leather")?, build_plugin("steel")?);
    // SAFETY: both files were built from this workspace, together with this program.
    let open = |path| unsafe { Bundle::open(path) };
    let bundle = open(&leather)?;
    println!("{} brings {:?}", bundle.name(), bundle.classes());
    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));

    let potion = Class::named("Potion")?.instantiate()?;
    potion.downcast_ref::<Item>().ok_or("a potion is an item")?.apply(&player);
    println!("after a potion: {}", player.health());

    // Each build takes the place of the last.
    open(&steel)?;
    spring_trap(&player);
    let bundle = open(&leather)?;
    spring_trap(&player);

    bundle.remove();
    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));
    Ok(())
}

/// The file of the plug-in, as it is built with this `armor`. It lies beside this program.
fn build_plugin(armor: &str) -> Result<PathBuf, Box<dyn Error>> {
    let program = env::current_exe()?;
    let library = |name: &str| {
        program.with_file_name([consts::DLL_PREFIX, name, consts::DLL_SUFFIX].concat())
    };
    let file = library(&format!("healing-{armor}"));

    // `cargo run` builds only the program, so ask the same Cargo for the rest of the workspace.
    if let Some(cargo) = env::var_os("CARGO") {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let mut build = Command::new(cargo);
        build.args(["build", "--quiet", "--workspace", "--lib", "--profile", profile]);
        build.env("ARMOR", armor).current_dir(env!("CARGO_MANIFEST_DIR"));
        if !build.status()?.success() {
            return Err("the plug-in could not be built".into());
        }
        fs::copy(library("healing"), &file)?;
    }
    Ok(file)
}

fn spring_trap(player: &Player) {
    player.set_health(100);
    player.damage(40);
    println!("a trap of 40 does {}", 100 - player.health());
}
