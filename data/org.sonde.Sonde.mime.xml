<?xml version="1.0" encoding="UTF-8"?>
<!-- A run is a folder, and a folder has no type of its own. These files stand for theirs.
     The desktop entry does not claim inode/directory, which can make it the default for folders. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hpctoolkit-database">
    <comment>Performance profile</comment>
    <generic-icon name="org.sonde.Sonde"/>
    <magic priority="80">
      <match type="string" offset="0" value="HPCTOOLKIT"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-hpctoolkit-experiment+xml">
    <comment>Performance profile (HPCToolkit XML)</comment>
    <generic-icon name="org.sonde.Sonde"/>
    <sub-class-of type="application/xml"/>
    <!-- With a second, weaker claim on the name, the contents decide. -->
    <glob pattern="*.xml" weight="10"/>
    <magic priority="80">
      <match type="string" offset="0:64" value="HPCToolkitExperiment"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-sonde-measurements">
    <comment>Performance measurements</comment>
    <generic-icon name="org.sonde.Sonde"/>
    <magic priority="80">
      <match type="string" offset="0" value="SONDESAMPLES"/>
    </magic>
  </mime-type>
</mime-info>
