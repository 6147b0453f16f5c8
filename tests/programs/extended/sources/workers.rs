use std::collections::{BTreeMap, HashMap};
use std::{panic, process::Command, sync::mpsc, thread};

fn main() {
    let (sender, receiver) = mpsc::sync_channel(2);
    for worker in 0..3u64 {
        let sender = sender.clone();
        thread::spawn(move || (0..200).for_each(|i| sender.send(i * worker % 5).unwrap()));
    }
    drop(sender);
    let mut counts = HashMap::new();
    for value in receiver {
        *counts.entry(value).or_insert(0) += 1;
    }
    println!("{:?}", counts.into_iter().collect::<BTreeMap<_, _>>());

    panic::set_hook(Box::new(|_| {}));
    println!("{}", panic::catch_unwind(|| panic!("caught")).is_err());
    println!("{:?}", Command::new("echo").arg("child").output().unwrap());
}
