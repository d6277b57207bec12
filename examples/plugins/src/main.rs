//! A host that opens a plug-in while it runs. In this directory: `cargo run`.

use std::env::{self, consts};
use std::error::Error;

use game::{Item, Player};
use objc_core::Bundle;
use objc_core::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let player = Player::new();
    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));

    let file = format!("{}healing{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let path = env::current_exe()?.with_file_name("deps").join(file);
    // SAFETY: Cargo has just built this file, together with this program.
    let bundle = unsafe { Bundle::open(path) }?;
    println!("{} brings {:?}", bundle.name(), bundle.classes());

    spring_trap(&player);
    println!("can heal: {}", player.responds_to(sel!(heal:)));

    let potion = Class::named("Potion")?.instantiate()?;
    potion.downcast_ref::<Item>().ok_or("a potion is an item")?.apply(&player);
    println!("after a potion: {}", player.health());
    Ok(())
}

fn spring_trap(player: &Player) {
    player.damage(30);
    println!("after a trap: {}", player.health());
}
