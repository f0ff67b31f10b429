status=0
for month in 1 8 3; do
  said=$(echo $month | "$1")
  [ "$said" = "month $month has 31 days" ] || { echo "FAILED, got: $said"; status=1; }
done
exit $status
