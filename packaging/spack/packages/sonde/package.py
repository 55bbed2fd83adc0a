from spack.package import MesonPackage, depends_on, license, requires, variant, version


class Sonde(MesonPackage):  # type: ignore[misc]
    """A profiler for optimised, parallel programs. This is its command, without the window."""

    has_code = False  # It is built from a clone, with `spack dev-build`.

    license("BSD-3-Clause")
    version("0.1.0")

    variant("papi", default=True, description="Know PAPI's presets and native names of counters")
    variant("pictures", default=True, description="Write reports as SVG, PNG and HTML")
    variant("cuda", default=False, description="Measure NVIDIA GPUs")

    requires("platform=linux")
    depends_on("c", type="build")
    depends_on("meson@0.63:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("gettext", type="build")
    depends_on("glib@2.68:")
    depends_on("json-glib")
    depends_on("expat")
    depends_on("zstd")
    depends_on("elfutils")
    depends_on("libiberty+pic")
    depends_on("libunwind@1.6:")
    depends_on("zydis@4:", when="target=x86_64:")
    depends_on("capstone", when="target=aarch64:")
    depends_on("papi", when="+papi")
    depends_on("pango", when="+pictures")
    depends_on("cuda@12:", when="+cuda")

    def meson_args(self) -> list[str]:
        options = {"papi": "+papi", "cupti": "+cuda"}
        return ["-Dgui=false", *(f"-D{name}={'enabled' if self.spec.satisfies(wish) else 'disabled'}"
                                 for name, wish in options.items())]
