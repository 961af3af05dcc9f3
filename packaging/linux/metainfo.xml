<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$app_id</id>
  <name>bneditor</name>
  <summary>Draw, query and explain Bayesian networks</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      An editor for discrete Bayesian networks. Posteriors follow every click and edit, and the paths
      that carry the evidence are explained beside them.
    </p>
    <p>It opens the files of GeNIe, Netica, Hugin, SamIam, Weka, bnlearn, pgmpy and pyAgrum.</p>
  </description>
  <launchable type="desktop-id">bneditor.desktop</launchable>
  <provides>
    <binary>bneditor</binary>
    $types
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$date"/>
  </releases>
</component>
