//! Mods, as a host and their authors meet them.

mod calling;
mod defining;
mod game;
mod hostile;
mod loading;
mod manual;
