apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: warehouse
spec:
  # The CronJob's pods and the server may be on different nodes.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 100Gi
