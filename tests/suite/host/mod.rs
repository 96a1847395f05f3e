//! The embedding API, used as an engine would use it.

mod budgets;
mod calls;
mod declarations;
mod entities;
mod examples;
mod functions;
mod mirroring;
mod mods;
mod objects;
mod saves;
mod shipping;
mod stated;
mod tasks;
mod values;

use gambol::internal::Collector;
use gambol::{Backend, Bundle, Fault, Host, Log, LogEntry, Package, Settings, World};

/// A world, and what it has said.
struct Rig {
    world: World,
    log: Log,
}

impl Rig {
    /// Each print since the last call, and each fault as `fault: message`.
    fn said(&self) -> Vec<String> {
        let line = |entry| match entry {
            LogEntry::Fault(fault) => format!("fault: {}", fault.message),
            LogEntry::Print(line) => line,
            other => format!("{other:?}"),
        };
        self.log.take().into_iter().map(line).collect()
    }

    /// The faults since the last call.
    fn faults(&self) -> Vec<Fault> {
        self.log
            .take()
            .into_iter()
            .filter_map(|entry| if let LogEntry::Fault(it) = entry { Some(it) } else { None })
            .collect()
    }

    /// Calls a function that takes and gives nothing.
    fn run(&mut self, name: &str) -> Result<(), gambol::Error> {
        self.world.function::<fn()>(name)?.call(&mut self.world, ())
    }

    /// The message of the fault that ends such a function.
    fn fault_of(&mut self, name: &str) -> String {
        self.run(name).unwrap_err().fault().expect("a fault").message.clone()
    }

    fn step(&mut self) {
        self.world.step(0.25);
    }
}

fn package(source: &str) -> Package {
    Package::from_sources([("main.gam", source)])
}

fn compile(host: &Host, package: &Package) -> Bundle {
    let bundle = host.compile(package).unwrap_or_else(|report| panic!("{report}")).bundle;
    Bundle::from_bytes(&bundle.to_bytes()).unwrap()
}

/// Runs `test` on both back ends, in each of the collector's modes.
fn each_way(host: &Host, source: &str, test: impl Fn(&mut Rig)) {
    let collectors = [Collector::Paced, Collector::AtEveryAllocation, Collector::Interleaved];
    each_way_with(host, &package(source), Settings::default(), &collectors, test);
}

fn each_way_with(
    host: &Host,
    package: &Package,
    mut settings: Settings,
    collectors: &[Collector],
    test: impl Fn(&mut Rig),
) {
    let bundle = compile(host, package);
    for backend in [Backend::Interpreter, Backend::Jit] {
        let program = host.link(bundle.clone(), backend, &settings).unwrap_or_else(|error| panic!("{error}"));
        for &collector in collectors {
            println!("{backend:?}, {collector:?}");
            (settings.collector, settings.check_invariants) = (collector, true);
            let log = Log::new();
            let mut rig = Rig { world: program.start(&settings, log.clone()).unwrap(), log };
            test(&mut rig);
            rig.step();
            assert_eq!(rig.said(), [""; 0], "something more was said");
        }
    }
}
