#!/bin/bash
# bin/java in the folder that quick_java.py builds. It starts the real one from an archive of
# classes, if there is one for its class path.
home=${0%/bin/java}

arguments=("$@")
given=${CLASSPATH-}
place=
for index in "${!arguments[@]}"; do
  if [[ ${arguments[index]} == -cp || ${arguments[index]} == -classpath ]]; then
    place=$((index + 1))
    given=${arguments[place]}
    break
  fi
done

# An archive serves only a class path that begins with its own. So its jars move to the front, but
# only if all are there, and none would overtake a jar from elsewhere.
fits() {
  local own entries entry
  # Without its star, since a parent JVM may have listed the jars of a folder.
  IFS=: read -ra own <<<"${1//\*/}"
  for entry in "${own[@]}"; do
    [[ :$given == *":$entry"* ]] || return 1
  done
  IFS=: read -ra entries <<<"${given%%"${own[0]}"*}"
  for entry in "${entries[@]}"; do
    ! compgen -G "${entry%.jar}.jar" >/dev/null || return 1
  done
}

options=(-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote)
for archive in "$home"/archives/*; do
  read -r jars <"$archive/class-path"
  fits "$jars" || continue
  if [[ $place ]]; then
    arguments[place]=$jars:$given
  else
    options+=(-cp "$jars:$given")
  fi
  if [[ -f $archive/classes.jsa ]]; then
    options+=(-Xshare:on "-XX:SharedArchiveFile=$archive/classes.jsa")
  else
    options+=("-XX:DumpLoadedClassList=$archive/$$.loaded")
  fi
  break
done
exec "$home/jdk/bin/java" "${options[@]}" "${arguments[@]}"
