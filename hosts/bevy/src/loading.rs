//! Compiles and links the scripts' asset in the background whenever it changes, and starts or reloads the world.

use std::sync::Arc;

use bevy_asset::{AssetLoadFailedEvent, Assets};
use bevy_ecs::prelude::*;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{AsyncComputeTaskPool, Task};
use gambol::{Backend, Host, Program, Settings};

use crate::api::Api;
use crate::asset::Code;
use crate::{ScriptAsset, ScriptReport, ScriptSource, runtime};

#[derive(Resource)]
pub struct Loading {
    settings: Settings,
    backend: Backend,
    /// What was last handed to the compiler.
    latest: Option<Arc<Code>>,
    task: Option<Task<Result<Built, String>>>,
}

struct Built {
    program: Program,
    warnings: Option<String>,
}

impl Loading {
    pub fn new(settings: Settings, backend: Backend) -> Self {
        Self { settings, backend, latest: None, task: None }
    }
}

pub fn report_failures(
    mut failures: MessageReader<AssetLoadFailedEvent<ScriptAsset>>,
    mut reports: MessageWriter<ScriptReport>,
) {
    // Bevy has logged these itself.
    reports.write_batch(failures.read().map(|failure| ScriptReport::Error(failure.error.to_string())));
}

pub fn load(world: &mut World) {
    if let Some(code) = changed_code(world) {
        let host = world.resource::<Api>().host.clone();
        let mut loading = world.resource_mut::<Loading>();
        let (settings, backend) = (loading.settings.clone(), loading.backend);
        loading.latest = Some(Arc::clone(&code));
        loading.task = Some(AsyncComputeTaskPool::get().spawn(async move { build(&code, &host, backend, &settings) }));
    }

    let mut loading = world.resource_mut::<Loading>();
    let Some(built) = loading.task.as_mut().and_then(check_ready) else { return };
    loading.task = None;
    let settings = loading.settings.clone();
    match built {
        Ok(Built { program, warnings }) => {
            warnings.into_iter().for_each(|warnings| ScriptReport::Warning(warnings).write(world));
            runtime::run_program(world, &program, &settings);
        }
        Err(errors) => ScriptReport::Error(errors).write(world),
    }
}

fn changed_code(world: &World) -> Option<Arc<Code>> {
    let ScriptAsset(code) = world.resource::<Assets<ScriptAsset>>().get(&world.get_resource::<ScriptSource>()?.0)?;
    let is_known = world.resource::<Loading>().latest.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, code));
    (!is_known).then(|| Arc::clone(code))
}

fn build(code: &Code, host: &Host, backend: Backend, settings: &Settings) -> Result<Built, String> {
    let (bundle, warnings) = match code {
        #[cfg(feature = "compiler")]
        Code::Package(package) => {
            let gambol::Compiled { bundle, report, .. } = host.compile(package).map_err(|report| report.to_string())?;
            (bundle, (!report.is_empty()).then(|| report.to_string()))
        }
        Code::Bundle(bundle) => (gambol::Bundle::clone(bundle), None),
    };
    Ok(Built { program: host.link(bundle, backend, settings).map_err(|error| error.to_string())?, warnings })
}
