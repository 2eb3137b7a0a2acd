replicas: 2

image:
  repository: hms-guard # built from deploy/docker/Dockerfile
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret whose keys become files in /etc/hms-guard/secrets. It needs admin.token; add the database's password,
# keytabs and keystores.
secretName: hms-guard

# The settings file. A change restarts the guards, one at a time.
settings:
  metastore:
    uris: [] # required
  database:
    url: "" # required, such as jdbc:postgresql://db/guard
    # user: guard
    # password-file: secrets/database.pass

# The policy. The guards reload a change within about a minute, with no restart.
policy:
  version: 1
  partitions:
    max-partitions: 10000

drain:
  noticeSeconds: 10 # for the cluster to stop sending new connections
  timeoutSeconds: 30

service:
  type: ClusterIP
  annotations: {}

javaOptions: -XX:MaxRAMPercentage=50
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 1Gi}
spoolSize: 9Gi # above limits.max-spool-size

serviceAccountName: "" # for a cloud role, such as one that may read S3
podAnnotations: {}
nodeSelector: {}
tolerations: []
extraEnv: []
extraVolumes: [] # such as krb5.conf and Hadoop's configuration
extraVolumeMounts: []
