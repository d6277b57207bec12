//! Rust structs as dynamic classes: inheritance, messages by name, categories and swizzling.

use objc_core::prelude::*;

#[objc_class]
#[derive(Debug, Default)]
struct Animal {
    base: Object, // The first field's type is the superclass.
    #[property]
    pub name: Ivar<String>, // Adds the messages `name` and `set_name:`.
}

#[objc_methods]
impl Animal {
    #[class_method]
    pub fn kingdom(class: Class) -> String {
        format!("{class} is an animal")
    }

    pub fn sound(&self) -> String {
        "...".into()
    }

    pub fn speak(&self) -> String {
        format!("{}: {}", self.name(), self.sound())
    }
}

#[objc_class]
#[derive(Debug, Default)]
struct Dog {
    base: Animal,
}

#[objc_methods]
impl Dog {
    #[overrides]
    pub fn sound(&self) -> String {
        format!("woof{}", msg_send![super(self), sound])
    }

    pub fn fetch(&self, thing: &str, times: u32) -> String {
        format!("{} fetches the {thing} {times} times", self.name())
    }
}

// A category adds methods to a class from outside, even from another crate.
#[objc_category(Tricks)]
impl Dog {
    pub fn growl(&self) -> String {
        "grr".into()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Typed methods are messages: `Animal::speak` reaches the override in `Dog`.
    let dog = Id::new(Dog::default());
    dog.set_name("Rex".into());
    println!("{}", dog.speak());
    println!("{}", msg_send![dog, fetch: "ball", times: 2]);

    // Nothing here names the type `Dog`, so these are checked at run time.
    let class = Class::named("Dog")?;
    let any = class.instantiate()?;
    msg_send![any, set_name: String::from("Fido") => ()];
    println!("{}", any.perform::<String>(Sel::new("speak"), ())?);
    println!("{}", msg_send![class, kingdom => String]);
    if let Err(error) = try_msg_send![any, fetch: "stick", times: 3 => String] {
        println!("{error}");
    }

    // Methods can change while the program runs.
    class.exchange_methods(sel!(sound), sel!(growl))?;
    println!("{}", dog.speak());
    let guard =
        dog.intercept(sel!(speak), imp!(|_: &Dog| -> String { original!().to_uppercase() }))?;
    println!("{}", dog.speak());
    drop(guard);
    println!("{}", dog.speak());
    Ok(())
}
