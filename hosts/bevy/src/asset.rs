//! Packages and bundles as assets.
//!
//! The loader only gathers files, and leaves compiling for later. Bevy watches the files of a load only if that succeeds,
//! so a package with an error in it would else never be loaded again.

use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, Handle, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use gambol::Bundle;

const MANIFEST: &str = "gambol.toml";

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A program of scripts. Load one from a package's `gambol.toml` or a `.gamb` file, or make one with `from`.
#[derive(Asset, TypePath, Debug)]
pub struct ScriptAsset(pub(crate) Arc<Code>);

#[derive(Debug)]
pub enum Code {
    #[cfg(feature = "compiler")]
    Package(gambol::Package),
    Bundle(Box<Bundle>),
}

/// The scripts to run. Giving it another handle moves the running world to that program, as a reload does.
#[derive(Resource, Debug)]
pub struct ScriptSource(pub Handle<ScriptAsset>);

#[cfg(feature = "compiler")]
impl From<gambol::Package> for ScriptAsset {
    fn from(package: gambol::Package) -> Self {
        Self(Arc::new(Code::Package(package)))
    }
}

impl From<Bundle> for ScriptAsset {
    fn from(bundle: Bundle) -> Self {
        Self(Arc::new(Code::Bundle(Box::new(bundle))))
    }
}

/// Bevy loads only files, so a folder stands for its manifest.
pub fn file_for(path: AssetPath<'static>) -> AssetPath<'static> {
    match path.get_extension() {
        Some("toml" | "gam" | Bundle::EXTENSION) => path,
        _ => AssetPath::from(path.path().join(MANIFEST)).with_source(path.source().clone_owned()),
    }
}

#[derive(TypePath)]
pub struct ScriptLoader {
    /// A `LoadContext` cannot list a folder.
    #[cfg(feature = "compiler")]
    server: bevy_asset::AssetServer,
}

impl FromWorld for ScriptLoader {
    fn from_world(_world: &mut World) -> Self {
        Self {
            #[cfg(feature = "compiler")]
            server: _world.resource::<bevy_asset::AssetServer>().clone(),
        }
    }
}

impl AssetLoader for ScriptLoader {
    type Asset = ScriptAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<ScriptAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        self.open(bytes, context).await.map_err(|failure| failure.to_string().into())
    }

    fn extensions(&self) -> &[&str] {
        &[Bundle::EXTENSION]
    }
}

impl ScriptLoader {
    async fn open(&self, bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Result<ScriptAsset, Failure> {
        if context.path().get_extension() == Some(Bundle::EXTENSION) {
            return Ok(Bundle::from_bytes(&bytes)?.into());
        }
        if !context.path().path().ends_with(MANIFEST) {
            return Err(format!("load the folder that has the `{MANIFEST}`, which may be empty, or a bundle").into());
        }
        #[cfg(feature = "compiler")]
        return Ok(package::gather(&self.server, context).await?.open().map_err(|report| report.to_string())?.into());
        #[cfg(not(feature = "compiler"))]
        Err("this build leaves out the compiler, so it loads only bundles".into())
    }
}

#[cfg(feature = "compiler")]
mod package {
    use std::path::{Path, PathBuf};

    use bevy_asset::io::{AssetReaderError, ErasedAssetReader};
    use bevy_asset::{AssetPath, AssetServer, AssetServerMode, LoadContext};
    use bevy_tasks::futures_lite::StreamExt;
    use gambol::PackageFiles;

    use super::{Failure, MANIFEST};

    /// Reads the package whose manifest is being loaded, and its dependencies.
    pub async fn gather(server: &AssetServer, context: &mut LoadContext<'_>) -> Result<PackageFiles, Failure> {
        let manifest = context.path().clone();
        let source = server.get_source(manifest.source())?;
        let reader = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader()?,
        };
        let mut files = PackageFiles::new(manifest.path().parent().unwrap_or(Path::new("")));
        while let Some(folder) = files.next_folder() {
            if AssetPath::from_path(&folder).is_unapproved() {
                return Err(format!("the folder `{}` lies outside the assets", folder.display()).into());
            }
            for path in files_under(reader, folder).await? {
                let mut bytes = Vec::new();
                // A manifest is an asset itself, and Bevy never comes back from reloading a cycle of those.
                if path.ends_with(MANIFEST) {
                    reader.read(&path).await?.read_to_end(&mut bytes).await?;
                } else {
                    bytes = context.read_asset_bytes(AssetPath::from_path(&path).with_source(source.id())).await?;
                }
                files.insert(path, bytes);
            }
        }
        Ok(files)
    }

    /// The files that can be part of a package. A missing folder has none, and opening the package says who named it.
    async fn files_under(reader: &dyn ErasedAssetReader, root: PathBuf) -> Result<Vec<PathBuf>, AssetReaderError> {
        let (mut files, mut folders) = (Vec::new(), vec![root]);
        while let Some(folder) = folders.pop() {
            let mut entries = match reader.read_directory(&folder).await {
                Err(AssetReaderError::NotFound(_)) => continue,
                entries => entries?,
            };
            while let Some(path) = entries.next().await {
                // An editor's temporary file may be gone by now.
                if reader.is_directory(&path).await.unwrap_or(false) {
                    folders.push(path);
                } else if PackageFiles::wants(&path) {
                    files.push(path);
                }
            }
        }
        Ok(files)
    }
}
