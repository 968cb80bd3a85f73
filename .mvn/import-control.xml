<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!--
  Which of Cistern's packages may import which. An import that is not listed fails the build.

  Each bundle first lists the bundles that it may use. Its packages follow from the lowest layer to the highest. To
  keep them free of cycles, let a package import only itself and the packages that come before it. A package includes
  its subpackages, and a "class" rule admits the classes in the bundle's root package.
-->
<import-control pkg="dev.cistern">
  <allow class="(?!dev\.cistern\.).*" regex="true"/>

  <subpackage name="api">
    <subpackage name="bytes">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.bytes"/>
    </subpackage>
    <subpackage name="settings">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.settings"/>
    </subpackage>
    <subpackage name="model">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.(model|bytes)" regex="true"/>
    </subpackage>
    <subpackage name="filter">
      <allow pkg="dev.cistern.api.(filter|model|settings)" regex="true"/>
    </subpackage>
    <subpackage name="format">
      <allow pkg="dev.cistern.api.(format|bytes|model)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.api.(snapshot|model)" regex="true"/>
    </subpackage>
    <subpackage name="storage">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.(storage|bytes|model)" regex="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.api.(transaction|bytes|model)" regex="true"/>
    </subpackage>
    <subpackage name="undo">
      <allow pkg="dev.cistern.api.(undo|model)" regex="true"/>
    </subpackage>
    <subpackage name="rows">
      <allow pkg="dev.cistern.api.(rows|model|storage)" regex="true"/>
    </subpackage>
    <subpackage name="reader">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.(reader|filter|model|rows|settings|snapshot|transaction|undo)" regex="true"/>
    </subpackage>
    <subpackage name="sink">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.(sink|format|model|reader|settings)" regex="true"/>
    </subpackage>
    <subpackage name="admin">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.(admin|bytes|filter|reader|sink|storage|transaction)" regex="true"/>
    </subpackage>
    <subpackage name="cluster">
      <allow class="dev.cistern.api.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.api.(cluster|admin|rows|storage)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="client">
    <allow pkg="dev.cistern.client"/>
  </subpackage>

  <subpackage name="connect">
    <allow pkg="dev.cistern.client"/>
    <allow pkg="dev.cistern.connect"/>
  </subpackage>

  <subpackage name="login">
    <allow pkg="dev.cistern.login"/>
  </subpackage>

  <subpackage name="webconsole">
    <allow pkg="dev.cistern.webconsole"/>
  </subpackage>

  <subpackage name="common">
    <allow pkg="dev.cistern.api"/>
    <subpackage name="files">
      <allow pkg="dev.cistern.common.files"/>
    </subpackage>
    <subpackage name="threads">
      <allow pkg="dev.cistern.common.threads"/>
    </subpackage>
    <subpackage name="jdbc">
      <allow pkg="dev.cistern.common.jdbc"/>
    </subpackage>
    <subpackage name="memory">
      <allow pkg="dev.cistern.common.memory"/>
    </subpackage>
    <subpackage name="url">
      <allow pkg="dev.cistern.common.url"/>
    </subpackage>
    <subpackage name="json">
      <allow pkg="dev.cistern.common.json"/>
    </subpackage>
    <subpackage name="records">
      <allow pkg="dev.cistern.common.records"/>
    </subpackage>
    <subpackage name="state">
      <allow pkg="dev.cistern.common.state"/>
    </subpackage>
  </subpackage>

  <subpackage name="mysql">
    <allow pkg="dev.cistern.api"/>
    <subpackage name="connection">
      <allow pkg="dev.cistern.mysql.connection"/>
    </subpackage>
    <subpackage name="charset">
      <allow pkg="dev.cistern.mysql.charset"/>
    </subpackage>
    <subpackage name="sql">
      <allow pkg="dev.cistern.mysql.(sql|charset)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="shell">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.shell"/>
  </subpackage>

  <subpackage name="binlog">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <subpackage name="event">
      <allow pkg="dev.cistern.binlog.event"/>
    </subpackage>
    <subpackage name="gtid">
      <allow pkg="dev.cistern.binlog.(gtid|event)" regex="true"/>
    </subpackage>
    <subpackage name="table">
      <allow pkg="dev.cistern.binlog.(table|event)" regex="true"/>
    </subpackage>
    <subpackage name="cursor">
      <allow pkg="dev.cistern.binlog.(cursor|event|gtid)" regex="true"/>
    </subpackage>
    <subpackage name="row">
      <allow pkg="dev.cistern.binlog.(row|event|table)" regex="true"/>
    </subpackage>
    <subpackage name="literal">
      <allow pkg="dev.cistern.binlog.(literal|row)" regex="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.binlog.(connection|cursor|event|gtid)" regex="true"/>
    </subpackage>
    <subpackage name="file">
      <allow pkg="dev.cistern.binlog.(file|cursor|event)" regex="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.binlog.(schema|connection|cursor|event|row|table)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="cluster">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.cluster" local-only="true"/>
    <subpackage name="transport">
      <allow pkg="dev.cistern.cluster.transport"/>
    </subpackage>
    <subpackage name="members">
      <allow pkg="dev.cistern.cluster.(members|transport)" regex="true"/>
    </subpackage>
    <subpackage name="raft">
      <allow pkg="dev.cistern.cluster.(raft|members|transport)" regex="true"/>
    </subpackage>
    <subpackage name="settings">
      <allow pkg="dev.cistern.cluster.(settings|members|raft|transport)" regex="true"/>
    </subpackage>
    <subpackage name="stores">
      <allow pkg="dev.cistern.cluster.(stores|members|raft|settings|transport)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="filter">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.filter"/>
  </subpackage>

  <subpackage name="formats">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <subpackage name="canal">
      <allow class="dev.cistern.formats.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.formats.canal"/>
    </subpackage>
    <subpackage name="debezium">
      <allow class="dev.cistern.formats.[A-Z].*" regex="true"/>
      <allow pkg="dev.cistern.formats.debezium"/>
    </subpackage>
  </subpackage>

  <subpackage name="http">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.http"/>
  </subpackage>

  <subpackage name="karaf">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.karaf"/>
  </subpackage>

  <subpackage name="rows">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.rows" local-only="true"/>
    <subpackage name="db">
      <allow pkg="dev.cistern.rows.db"/>
    </subpackage>
    <subpackage name="table">
      <allow pkg="dev.cistern.rows.(table|db)" regex="true"/>
    </subpackage>
    <subpackage name="apply">
      <allow pkg="dev.cistern.rows.(apply|table)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="runtime">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.runtime" local-only="true"/>
    <subpackage name="state">
      <allow pkg="dev.cistern.runtime.state"/>
    </subpackage>
    <subpackage name="commit">
      <allow pkg="dev.cistern.runtime.(commit|state)" regex="true"/>
    </subpackage>
    <subpackage name="services">
      <allow pkg="dev.cistern.runtime.services"/>
    </subpackage>
    <subpackage name="config">
      <allow pkg="dev.cistern.runtime.(config|services)" regex="true"/>
    </subpackage>
    <subpackage name="search">
      <allow pkg="dev.cistern.runtime.(search|commit)" regex="true"/>
    </subpackage>
    <subpackage name="undo">
      <allow pkg="dev.cistern.runtime.(undo|search)" regex="true"/>
    </subpackage>
    <subpackage name="consumer">
      <allow pkg="dev.cistern.runtime.(consumer|search|services|state|snapshot)" regex="true"/>
    </subpackage>
    <subpackage name="filter">
      <allow pkg="dev.cistern.runtime.(filter|config|state)" regex="true"/>
    </subpackage>
    <subpackage name="lifecycle">
      <allow pkg="dev.cistern.runtime.(lifecycle|config)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.runtime.(snapshot|commit|config|filter|search|state)" regex="true"/>
    </subpackage>
    <subpackage name="rows">
      <allow pkg="dev.cistern.runtime.(rows|commit|config|filter|snapshot|state)" regex="true"/>
    </subpackage>
    <subpackage name="capture">
      <allow pkg="dev.cistern.runtime.(capture|commit|config|filter|lifecycle|rows|snapshot|state)" regex="true"/>
    </subpackage>
    <subpackage name="compare">
      <allow pkg="dev.cistern.runtime.(compare|config|lifecycle|snapshot)" regex="true"/>
    </subpackage>
    <subpackage name="store">
      <allow pkg="dev.cistern.runtime.(store|capture|config|filter|lifecycle|rows|services|snapshot)" regex="true"/>
    </subpackage>
    <subpackage name="backup">
      <allow pkg="dev.cistern.runtime.(backup|config|services|store)" regex="true"/>
    </subpackage>
    <subpackage name="sink">
      <allow pkg="dev.cistern.runtime.(sink|compare|config|consumer|filter|lifecycle|rows|search|services|snapshot|state|store)" regex="true"/>
    </subpackage>
    <subpackage name="cluster">
      <allow pkg="dev.cistern.runtime.(cluster|config|services|sink|store)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="sink.jdbc">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <allow pkg="dev.cistern.sink.jdbc" local-only="true"/>
    <subpackage name="connection">
      <allow pkg="dev.cistern.sink.jdbc.connection"/>
    </subpackage>
    <subpackage name="dialect">
      <allow pkg="dev.cistern.sink.jdbc.(dialect|connection)" regex="true"/>
    </subpackage>
    <subpackage name="rows">
      <allow pkg="dev.cistern.sink.jdbc.(rows|connection|dialect)" regex="true"/>
    </subpackage>
    <subpackage name="compare">
      <allow pkg="dev.cistern.sink.jdbc.(compare|connection|dialect|rows|tables)" regex="true"/>
    </subpackage>
    <subpackage name="tables">
      <allow pkg="dev.cistern.sink.jdbc.(tables|connection|dialect)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="sink.http">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.sink.http"/>
  </subpackage>

  <subpackage name="sink.kafka">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.sink.kafka"/>
  </subpackage>

  <subpackage name="storage.mvstore">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.storage.mvstore" local-only="true"/>
    <subpackage name="io">
      <allow pkg="dev.cistern.storage.mvstore.io"/>
    </subpackage>
    <subpackage name="segment">
      <allow pkg="dev.cistern.storage.mvstore.(segment|io)" regex="true"/>
    </subpackage>
    <subpackage name="recovery">
      <allow pkg="dev.cistern.storage.mvstore.(recovery|io|segment)" regex="true"/>
    </subpackage>
    <subpackage name="write">
      <allow pkg="dev.cistern.storage.mvstore.(write|io|segment)" regex="true"/>
    </subpackage>
    <subpackage name="index">
      <allow pkg="dev.cistern.storage.mvstore.(index|io|segment|write)" regex="true"/>
    </subpackage>
    <subpackage name="backup">
      <allow pkg="dev.cistern.storage.mvstore.(backup|io|recovery|segment|write)" regex="true"/>
    </subpackage>
    <subpackage name="retention">
      <allow pkg="dev.cistern.storage.mvstore.(retention|io|segment|write)" regex="true"/>
    </subpackage>
    <subpackage name="replication">
      <allow pkg="dev.cistern.storage.mvstore.(replication|backup|io|recovery|retention|segment|write)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="support">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <subpackage name="sql">
      <allow pkg="dev.cistern.support.sql"/>
    </subpackage>
    <subpackage name="capture">
      <allow pkg="dev.cistern.support.(capture|sql)" regex="true"/>
    </subpackage>
    <subpackage name="jdbc">
      <allow pkg="dev.cistern.support.jdbc"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.support.snapshot"/>
    </subpackage>
  </subpackage>

  <subpackage name="transactions">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.transactions"/>
  </subpackage>

  <subpackage name="inspector">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.binlog"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <allow pkg="dev.cistern.inspector" local-only="true"/>
    <subpackage name="output">
      <allow pkg="dev.cistern.inspector.output"/>
    </subpackage>
    <subpackage name="literal">
      <allow pkg="dev.cistern.inspector.literal"/>
    </subpackage>
    <subpackage name="scan">
      <allow pkg="dev.cistern.inspector.(scan|output)" regex="true"/>
    </subpackage>
    <subpackage name="report">
      <allow pkg="dev.cistern.inspector.(report|literal|output|scan)" regex="true"/>
    </subpackage>
    <subpackage name="sql">
      <allow pkg="dev.cistern.inspector.(sql|literal|output|scan)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.db2">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.support"/>
    <allow pkg="dev.cistern.reader.db2" local-only="true"/>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.db2.(connection|log)" regex="true"/>
    </subpackage>
    <subpackage name="log">
      <allow pkg="dev.cistern.reader.db2.(log|connection)" regex="true"/>
    </subpackage>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.db2.(position|connection|log)" regex="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.db2.(schema|connection|log)" regex="true"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.db2.(decode|log|schema)" regex="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.db2.(transaction|decode|log|schema)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.db2.(snapshot|connection|decode|log|position|schema)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.mysql">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.binlog"/>
    <allow pkg="dev.cistern.mysql"/>
    <allow pkg="dev.cistern.support"/>
    <allow pkg="dev.cistern.reader.mysql" local-only="true"/>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.mysql.position"/>
    </subpackage>
    <subpackage name="partition">
      <allow pkg="dev.cistern.reader.mysql.partition"/>
    </subpackage>
    <subpackage name="cascade">
      <allow pkg="dev.cistern.reader.mysql.cascade"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.mysql.(decode|cascade|partition)" regex="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.mysql.schema"/>
    </subpackage>
    <subpackage name="undo">
      <allow pkg="dev.cistern.common"/>
      <allow pkg="dev.cistern.reader.mysql.(undo|cascade)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.mysql.(snapshot|position)" regex="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.mysql.(connection|cascade|decode|partition|position|snapshot)" regex="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.mysql.(transaction|connection|cascade|decode|partition|position|snapshot)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.oceanbase">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <allow pkg="dev.cistern.support"/>
    <allow pkg="dev.cistern.reader.oceanbase" local-only="true"/>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.oceanbase.decode"/>
    </subpackage>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.oceanbase.position"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.oceanbase.(schema|decode)" regex="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.oceanbase.(connection|decode|position)" regex="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.oceanbase.(transaction|decode|position|schema)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.oceanbase.(snapshot|connection|decode)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.oracle">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.support"/>
    <allow pkg="dev.cistern.reader.oracle" local-only="true"/>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.oracle.connection"/>
    </subpackage>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.oracle.(position|connection)" regex="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.oracle.(schema|connection)" regex="true"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.oracle.(decode|connection|schema)" regex="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.oracle.(transaction|connection|decode|position|schema)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.oracle.(snapshot|connection|decode|schema)" regex="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.postgres">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.support"/>
    <allow pkg="dev.cistern.reader.postgres" local-only="true"/>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.postgres.position"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.postgres.(connection|position)" regex="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.postgres.(schema|connection)" regex="true"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.postgres.(decode|connection|schema)" regex="true"/>
    </subpackage>
    <subpackage name="undo">
      <allow pkg="dev.cistern.reader.postgres.(undo|connection|decode)" regex="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.postgres.(snapshot|connection|decode|schema)" regex="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.postgres.(transaction|connection|decode|position|schema|snapshot)" regex="true"/>
    </subpackage>
  </subpackage>
</import-control>
