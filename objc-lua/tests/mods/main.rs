//! Mods, as a host and their authors meet them.

mod calling;
mod defining;
mod definitions;
mod game;
mod hostile;
mod library;
mod loading;
mod manual;
