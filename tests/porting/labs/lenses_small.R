#contact lenses - tiny data so the defaults wont split
?rpart.control
lenses<-read.csv(file="~/Downloads/Lenses.CSV",header=T,stringsAsFactors=T)
names(lenses)
names(lenses)[5]<-"class"
levels(lenses$class)
sapply(lenses,nlevels)
nrow(lenses)
ctrl<-rpart.control(minsplit=2,minbucket=1,cp=-1)
gini<-rpart(class~.,data=lenses,control=ctrl)
info<-rpart(class~.,data=lenses,control=ctrl,parms=list(split='information'))
print(gini);print(info)
par(mfrow=c(1,2))
plot(gini);text(gini,pretty=0)
entropy<-function(y){
p<-table(y)/length(y)
p<-p[p>0]
-sum(p*log2(p))
}
entropy(lenses$class)
for(v in names(lenses)[1:4]){
h<-0
for(l in levels(lenses[[v]])){
part<-lenses[lenses[[v]]==l,]
h<-h+nrow(part)/nrow(lenses)*entropy(part$class)
}
cat(v,"gain",entropy(lenses$class)-h,"\n")
}
conf<-table(actual=lenses$class,predicted=predict(info,lenses,type="class"))
conf
conf["none","none"]/sum(conf["none",])
lenses$guess<-predict(prune(gini,0.1),type="class")
write.csv(lenses,"lenses_guessed.csv")
