//! A send made from strings alone: the class, the selector and the argument are all text.

use std::error::Error;

use objc_core::prelude::*;

#[objc_class]
struct Thermometer {
    base: Object,
}

#[objc_methods]
impl Thermometer {
    #[class_method]
    fn to_fahrenheit(_: Class, celsius: f64) -> f64 {
        celsius * 1.8 + 32.0
    }
}

/// Sends a class method that has one parameter, whose type says how to parse `argument`.
fn send(class: &str, selector: &str, argument: &str) -> Result<Value, Box<dyn Error>> {
    let (class, selector) = (Class::named(class)?, Sel::new(selector));
    let method = class.class_method(selector).ok_or("no such class method")?;
    let [parameter] = method.signature().parameters() else {
        return Err("the method must have one parameter".into());
    };
    let value = parameter.parse(argument)?;
    Ok(class.perform_with(selector, &mut [value.to_argument(parameter)?])?.to_value())
}

fn main() -> Result<(), Box<dyn Error>> {
    // Where the types are known, only the names need be strings.
    let class = Class::named("Thermometer")?;
    println!("{}", class.perform::<f64>(Sel::new("to_fahrenheit:"), (100.0,))?);

    for [class, selector, argument] in [
        ["Thermometer", "to_fahrenheit:", "37.5"],
        ["Thermometer", "to_fahrenheit:", "warm"],
        ["Thermometer", "to_kelvin:", "37.5"],
        ["Termometer", "to_fahrenheit:", "37.5"],
    ] {
        match send(class, selector, argument) {
            Ok(result) => println!("[{class} {selector} {argument}] = {result}"),
            Err(error) => println!("[{class} {selector} {argument}] failed: {error}"),
        }
    }
    Ok(())
}
