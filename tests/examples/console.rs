#[track_caller]
fn console(input: &str) -> String {
    crate::run_with_input("console", input)
}

/// Types each line in turn, and checks what it prints.
#[track_caller]
fn assert_dialogue(dialogue: &[(&str, &str)]) {
    let input: String = dialogue.iter().flat_map(|&(line, _)| [line, "\n"]).collect();
    let replies = dialogue.iter().flat_map(|(_, reply)| reply.lines());
    assert_eq!(console(&input).lines().collect::<Vec<_>>(), replies.collect::<Vec<_>>());
}

#[test]
fn lists_the_classes() {
    let tree = "\
Object
├─ LocalObject
├─ Thing
│  ├─ Creature
│  │  ├─ Monster
│  │  └─ Player
│  └─ Weapon
└─ World
Proxy
";
    let output = console("classes\ngraph\n");
    let graph = output.strip_prefix(tree).expect(&output);
    assert!(graph.starts_with("digraph") && graph.contains("[label=\"Monster\"]"), "{graph}");
}

#[test]
fn describes_objects_with_their_categories_and_traces() {
    let output = console("describe\ntrace Monster hurt\ndescribe goblin\nhelp\n");
    for part in [
        "  axe = <Weapon Cleaver>\n",
        "<Monster Snag>\n  alive = true\n  health = 20\n  name = \"Snag\"\n",
        "class Monster: Creature  // What the hero is up against.\n",
        "  - pub greet() -> String  [category Manners]",
        "[inherited from Creature]  [intercepted at examples/console/commands.rs:",
        "class Thing: Object",
        "call     OBJECT METHOD [ARGUMENT...]",
    ] {
        assert!(output.contains(part), "{part:?} is missing from:\n{output}");
    }
}

#[test]
fn calls_methods_with_typed_in_arguments() {
    assert_dialogue(&[
        ("call player attack goblin", "13"),
        ("call goblin hurt: 3", "10"),
        ("call player walk west 4", ""),
        ("call player walk:steps: east 1", ""),
        ("get player.position", "-3"),
        ("call goblin greet", "\"Snag says: Grr!\""),
        ("call Monster habitat", "\"caves\""),
        ("call goblin is_kind_of Creature", "true"),
    ]);
}

#[test]
fn reads_and_sets_lists_and_structs() {
    assert_dialogue(&[
        ("get player.bag", r#"["rope"]"#),
        ("set player.bag '[map, dry bread]'", ""),
        ("set player.bag.0 12", ""),
        ("get player.bag", r#"["12", "dry bread"]"#),
        ("watch player.camp.y", "[watch] player.camp.y: 0"),
        ("set player.camp {x:1,y:2}", "[watch] player.camp.y: 0 -> 2"),
        ("set player.camp.y -5", "[watch] player.camp.y: 2 -> -5"),
        ("get player.camp", r#"{"x": 1, "y": -5}"#),
    ]);
}

#[test]
fn gets_sets_and_watches_key_paths() {
    assert_dialogue(&[
        ("watch player.weapon.damage", "[watch] player.weapon.damage: 7"),
        ("set sword.damage 8", "[watch] player.weapon.damage: 7 -> 8"),
        ("set player.weapon axe", "[watch] player.weapon.damage: 8 -> 15"),
        ("set sword.damage 9", ""),
        ("set player.weapon nil", "[watch] player.weapon.damage: 15 -> nil"),
        ("unwatch player.weapon.damage", ""),
        ("set player.weapon sword", ""),
        ("get player.weapon.damage", "9"),
        ("watch goblin.alive", "[watch] goblin.alive: true"),
        ("call goblin hurt 200", "[watch] goblin.alive: true -> false\n0"),
    ]);
}

#[test]
fn traces_one_object_or_a_whole_class() {
    assert_dialogue(&[
        ("trace goblin hurt", ""),
        ("call player attack goblin", "[trace] goblin hurt: [7]\n[trace] goblin hurt: -> 13\n13"),
        ("call player hurt 1", "99"),
        ("untrace goblin hurt:", ""),
        ("call goblin hurt 1", "12"),
        ("trace Creature hurt", ""),
        ("call player hurt 1", "[trace] Creature hurt: [1]\n[trace] Creature hurt: -> 98\n98"),
    ]);
}

#[test]
fn accepts_spaces_quotes_crlf_and_blank_lines() {
    let input = "\r\n  \t \n  set   player.name  'Ada  \"L\"' \r\n\n\
                 call\tplayer say \"héllo, it's me\"\r\ncall goblin say ''\nget goblin.health";
    let expected = r#""Ada  \"L\" says: héllo, it's me"
"Snag says: "
20
"#;
    assert_eq!(console(input), expected);
}

#[test]
fn stops_at_quit() {
    assert_dialogue(&[("get axe.damage", "15"), ("quit", ""), ("get axe.damage", "")]);
}

#[test]
fn names_each_mistake_and_goes_on() {
    let mistakes = [
        ("dance", "no command \"dance\""),
        ("set player.name", "usage: set PATH VALUE"),
        ("classes all", "takes no arguments"),
        ("call player say \"hello", "quote"),
        ("get playr.name", "did you mean `player`?"),
        ("get player..name", "\"player..name\" is not a key path"),
        ("get player.name.length", "\"name\" gives no object"),
        ("describe Monstr", "did you mean \"Monster\"?"),
        ("describe player.health", "is 100, not an object"),
        ("call player atack goblin", "\"atack\""),
        ("call player attack", "takes 1 argument(s), not 0"),
        ("call player attack axe", "an instance of `Weapon` does not fit the type `&Creature`"),
        ("call player walk up 1", "the road runs `east` and `west`"),
        ("call player set_position 9", "is not `pub`"),
        ("set player.health 256", "\"256\" is not a valid `u8`"),
        ("set player.position 9", "`set_position:` is not `pub`"),
        ("set player.alive false", "read-only"),
        ("watch player.mana", "no key \"mana\""),
        ("unwatch player.health", "is not watched"),
        ("trace player fly", "no public method \"fly\""),
        ("untrace player walk", "is not traced"),
    ];
    let input: String = mistakes.iter().flat_map(|&(line, _)| [line, "\n"]).collect();
    let output = console(&(input + "get player.health\n"));
    let mut replies = output.lines();
    for ((line, part), reply) in mistakes.iter().zip(&mut replies) {
        assert!(reply.starts_with("error: ") && reply.contains(part), "`{line}` gave: {reply}");
    }
    assert_eq!(replies.collect::<Vec<_>>(), ["100"]);
}

#[test]
fn lists_the_patches_on_a_method() {
    assert_dialogue(&[
        ("patches player hurt", "armor intercepts -[Player hurt:]"),
        ("patches goblin hurt", "no patch touches `hurt`"),
    ]);
}
